"""Write docs/spec.schema.json from the spec's own definition."""

import json
from pathlib import Path

from undercroft.generator.spec_reading import json_schema

if __name__ == "__main__":
    target = Path(__file__).parents[1] / "docs" / "spec.schema.json"
    target.write_text(json.dumps(json_schema(), separators=(",", ":")) + "\n", encoding="utf-8")
