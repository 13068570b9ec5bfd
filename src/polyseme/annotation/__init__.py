"""A labelling project: its store, its suggestions and queue, its figures and its exports."""
