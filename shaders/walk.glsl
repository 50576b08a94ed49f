/* Walks the eight-wide tree that addon/drawing/trees.py packs, nearest child first.
 *
 * The including shader defines ap_try_leaf(leaf, stop), which gives the parameter of a hit on a
 * leaf's shape that is nearer than `stop`, or else `stop`. */

/* Covers the roundings of the ray, as a share of its origin's distance from the tree's. */
#define AP_RAY_PADDING 2e-6
#define AP_LEAST_PART 1e-18

struct ApNearest {
  int leaf; /* -1 for none. */
  float t;
};

vec4 ap_node_row(ivec2 node, int row)
{
  return texelFetch(u_tree, ivec2(node.x + row, node.y), 0);
}

/* `origin` is measured from the tree's own. */
ApNearest ap_walk(vec3 origin, vec3 direction, float start, float stop)
{
  vec3 falling = vec3(lessThan(direction, vec3(0.0)));
  vec3 steepness = 1.0 / max(abs(direction), AP_LEAST_PART * ap_largest_part(direction));
  vec3 factor = steepness * (1.0 - 2.0 * falling);
  vec3 padding = AP_RAY_PADDING * ap_largest_part(origin) * steepness;
  vec3 near_offset = -origin * factor - padding;
  vec3 far_offset = -origin * factor + padding;
  ivec3 near = ivec3(0, 1, 2) + 3 * ivec3(falling);
  ivec3 far = ivec3(3, 5, 7) - near;

  ApNearest nearest;
  nearest.leaf = -1;
  nearest.t = stop;
  vec2 stack[AP_STACK_SIZE]; /* A node's number or -1 - leaf, and where the ray enters it. */
  stack[0] = vec2(0.0, start);
  int size = 1;
  while (size > 0) {
    /* Neighbouring rays all come to a leaf before any runs a kernel, so that they run it together. */
    int leaf = -1;
    while (size > 0 && leaf < 0) {
      vec2 top = stack[--size];
      if (top.y > nearest.t) {
        continue;
      }
      if (top.x < 0.0) {
        leaf = -1 - int(top.x);
        continue;
      }
      uint number = uint(top.x);
      ivec2 node = ivec2(number % uint(AP_NODES_PER_LINE), number / uint(AP_NODES_PER_LINE));
      node.x *= 2 * AP_NODE_ROWS;
      int bottom = size;
      for (int side = 0; side < 2; side++) {
        vec4 entries = max(max(ap_node_row(node, near.x) * factor.x + near_offset.x,
                               ap_node_row(node, near.y) * factor.y + near_offset.y),
                           max(ap_node_row(node, near.z) * factor.z + near_offset.z, start));
        vec4 exits = min(min(ap_node_row(node, far.x) * factor.x + far_offset.x,
                             ap_node_row(node, far.y) * factor.y + far_offset.y),
                         min(ap_node_row(node, far.z) * factor.z + far_offset.z, nearest.t));
        vec4 children = ap_node_row(node, AP_NODE_ROWS - 1);
        for (int i = 0; i < 4; i++) {
          if (entries[i] <= exits[i]) {
            int place = size++;
            while (place > bottom && stack[place - 1].y < entries[i]) {
              stack[place] = stack[place - 1];
              place--;
            }
            stack[place] = vec2(children[i], entries[i]);
          }
        }
        node.x += AP_NODE_ROWS;
      }
    }
    if (leaf >= 0) {
      float t = ap_try_leaf(leaf, nearest.t);
      nearest.leaf = t < nearest.t ? leaf : nearest.leaf;
      nearest.t = t;
    }
  }
  return nearest;
}
