"""What a model consists of, and the folder in which it is saved."""

MODEL_FILES = ("model.json", "model.safetensors", "README.md")
