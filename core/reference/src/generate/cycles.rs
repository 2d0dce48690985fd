//! Which functions call one another, and which sorts hold one another.

/// The strongly connected components of a graph.
pub struct Cycles {
    component: Vec<usize>,
    cyclic: Vec<bool>,
}

impl Cycles {
    /// By Kosaraju's algorithm, from the successors of each node.
    pub fn new(edges: &[Vec<usize>]) -> Cycles {
        let mut unvisited: Vec<_> = edges.iter().map(|successors| Some(successors.iter())).collect();
        let (mut finished, mut reversed) = (Vec::new(), vec![Vec::new(); edges.len()]);
        for start in 0..edges.len() {
            let mut path = Vec::from_iter(unvisited[start].take().map(|rest| (start, rest)));
            while let Some((node, rest)) = path.last_mut() {
                if let Some(&next) = rest.next() {
                    reversed[next].push(*node);
                    path.extend(unvisited[next].take().map(|rest| (next, rest)));
                } else {
                    finished.push(*node);
                    path.pop();
                }
            }
        }
        let mut component = vec![usize::MAX; edges.len()];
        for &root in finished.iter().rev() {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                if component[node] == usize::MAX {
                    component[node] = root;
                    pending.extend(&reversed[node]);
                }
            }
        }
        let returns = |node: usize| edges[node].iter().any(|&next| component[next] == component[node]);
        Cycles { cyclic: (0..edges.len()).map(returns).collect(), component }
    }

    /// Whether a path leads from the node back to it.
    pub fn is_cyclic(&self, node: usize) -> bool {
        self.cyclic[node]
    }

    /// Whether each of the two leads to the other, or they are one.
    pub fn together(&self, a: usize, b: usize) -> bool {
        self.component[a] == self.component[b]
    }
}
