"""What all routes share: JSON bodies, parameters, problem documents and the OpenAPI document."""
