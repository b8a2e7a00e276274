"""What the name of a piece says about it."""

import re

LIGHT_WORDS = "torch lamp lantern sconce brazier candelabra chandelier campfire woodfire firepit"
MOUNTED_WORDS = "mounted mount wallmount sconce"
PENDANT_WORDS = "chandelier pendant ceiling"


def words_in(name: str) -> list[str]:
    """The words of a name such as `wallTorch_02`, in lower case."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def hints(name: str, words: str) -> bool:
    """Whether a name has any of these words, which stand between spaces, or a plural of one."""
    wanted = words.split()
    return any(it in wanted or it.removesuffix("s") in wanted for it in words_in(name))
