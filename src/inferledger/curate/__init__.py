"""From values as logged to the published tables. Only this stage makes judgments."""
