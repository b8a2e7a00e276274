"""Which release this is. The extension has no package metadata to ask."""

VERSION = "0.2.0"
