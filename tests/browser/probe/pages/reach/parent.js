new Worker("draw.js", { name: `in ${self.name}` });
