"""Random programs with every form, some of which are given rolls by name, as --set does."""

import re

from enumeration import sure, then, together

from random_programs.basic import Programs
from random_programs.symbols import SymbolPrograms
from random_programs.terms import Term, bracketed, marked


class FullPrograms(SymbolPrograms):
    def program(self, depth):
        writer = Programs(self.random, exploding=self.exploding)
        kinds = self.pick((), (), (), ("number",), ("pool",), ("number", "label"))
        self.offered = {self.new_name("g"): (kind, writer.of_type(kind, 0, {})) for kind in kinds}
        program = super().program(depth)
        used = self.offered.keys() & re.findall(r"\w+", program.text)
        settings = [(name, bracketed(self.offered[name][1]).text) for name in sorted(used)]
        return program._replace(settings=tuple(settings))

    def reference(self, kind, depth, scope):
        names = [name for name, (its_type, _) in self.offered.items() if its_type == kind]
        if not names or not self.sometimes(0.25):
            return super().reference(kind, depth, scope)
        name = self.pick(*names)
        return marked(Term(name, lambda env: sure(dict(self.set_values)[name])), name, "set roll")

    def side(self, kind, depth):
        """Each side rolls the settings for itself, before all else."""
        side = super().side(kind, depth)
        used = {name: roll for name, (_, roll) in self.offered.items() if name in side.features}

        def knowing(values):
            self.count_work(1)
            self.set_values = tuple(zip(used, values, strict=True))
            return side.roll({})

        rolls = used.values()
        return side._replace(roll=lambda env: then(together(x.roll({}) for x in rolls), knowing))
