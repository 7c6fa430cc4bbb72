"""The doors of a club: what strangers may reach, and the routes for invitations."""
