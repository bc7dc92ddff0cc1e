"""Changes that turn a training jaw into what users bring. All work in the arch frame."""
