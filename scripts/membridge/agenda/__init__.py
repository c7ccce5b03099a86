"""The days that notes name, and what is due."""
