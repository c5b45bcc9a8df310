"""From the evidence of frames to an enrolment, a decision or watch events."""
