"""HTTP mechanics that the routes share: JSON bodies, problem documents, rate limits and request logs."""
