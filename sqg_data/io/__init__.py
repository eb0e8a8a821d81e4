"""File formats, size limits and atomic writes, whatever the files hold. Uses only `errors` and `notices`."""
