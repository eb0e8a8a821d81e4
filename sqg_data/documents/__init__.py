"""Reading the prose of text, Markdown, HTML, PDF and DOCX files, as passages with their document and page.

A reader turns bytes into `Block`s, `prose` keeps those that are running text, and `passages` packs them. Nothing in a
document is executed or fetched. The libraries of the `documents` extra are imported when a file needs them.
"""
