"""What is read out of a project: status, agreement, the HTML report and the dataset. Uses `tasks` and `state`."""
