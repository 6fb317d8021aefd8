"""One module for each analysis: its function, and its result with the variables' names."""
