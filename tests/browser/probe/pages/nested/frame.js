new Worker("worker.js", { name: `of ${self.name}` });
