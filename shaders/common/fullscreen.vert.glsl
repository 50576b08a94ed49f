/* Covers the screen. */

void main()
{
  gl_Position = vec4(corner.xy, 0.0, 1.0);
}
