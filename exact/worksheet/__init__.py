"""Reading and running worksheets."""
