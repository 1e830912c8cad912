"""What all three packages build on: jobs, errors, storage, text and batches."""
