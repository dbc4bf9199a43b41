class Countdown:
    name = "in-python"

    def __init__(self):
        self.left = 3

    def to_move(self):
        return self.left % 2

    def legal_moves(self):
        return [1]

    def play(self, move):
        self.left -= move

    def outcome(self):
        return None if self.left else 0
