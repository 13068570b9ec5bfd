"""What `polyseme.load` gives, the parts that it is made of, and their saved format."""
