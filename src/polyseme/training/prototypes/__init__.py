"""Training by gradient: sense prototypes, fine-tuning and distillation. It needs PyTorch."""
