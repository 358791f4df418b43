"""Stands in for the module `time`. Only sleeping moves it."""


class VirtualTime:
    def __init__(self):
        self.now = 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
