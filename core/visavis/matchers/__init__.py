"""Matchers turn aligned faces into scores."""
