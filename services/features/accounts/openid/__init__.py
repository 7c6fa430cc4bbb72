"""Signing in through an OpenID provider. docs/logins.md explains the whole."""
