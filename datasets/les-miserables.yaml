description: Characters of Les Misérables who appear in the same chapter. Comes with networkx.
format: les-miserables
licence: Distributed with networkx (BSD-3-Clause)
citation: "D. E. Knuth. The Stanford GraphBase: A Platform for Combinatorial Computing. 1993."
