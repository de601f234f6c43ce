"""What the commands share: their common options, inputs, output, notes and advice."""
