"""What the operator can see and do, and how players mute each other."""
