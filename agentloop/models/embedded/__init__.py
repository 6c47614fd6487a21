"""A small vision-language model that runs in process and needs no key."""
