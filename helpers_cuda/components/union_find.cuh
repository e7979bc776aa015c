#pragma once

#include <cuda_runtime.h>

// Disjoint sets that any number of threads may join at once, in shared or global memory. A parent
// is always below its child, so a set's root is its lowest node whatever the order of the joins.

namespace ndops::cuda {

template <class Node>
__device__ Node find_root(Node* parents, Node node) {
  // Volatile, as other threads write them meanwhile. A stale parent is still an ancestor.
  const volatile Node* const current = parents;
  Node parent = current[node];
  while (parent != node) {
    const Node grandparent = current[parent];
    if (grandparent == parent) return parent;
    // Halves the path. A plain store could undo another thread's longer step.
    atomicMin(parents + node, grandparent);
    node = grandparent;
    parent = current[node];
  }
  return node;
}

template <class Node>
__device__ void join(Node* parents, Node a, Node b) {
  while (true) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    if (a == b) return;
    const Node low = a < b ? a : b;
    const Node high = a < b ? b : a;
    a = atomicCAS(parents + high, high, low);
    if (a == high) return;
    b = low;  // Another thread gave `high` a parent first: go on from that.
  }
}

}  // namespace ndops::cuda
