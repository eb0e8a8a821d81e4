"""`sqg experiment`: a file that lists runs, each trained, generated from and scored. Finished work is never redone."""
