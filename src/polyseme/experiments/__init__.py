"""The tables and figures of the papers that polyseme implements."""
