"""What a report says about a result: each sentence and table is written here, once, for every format."""
