"""From what users bring to what the core reads: arrays, frames, samples and options."""
