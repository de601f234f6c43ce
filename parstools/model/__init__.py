"""The data that flows between formats and methods: arrays, validated once."""
