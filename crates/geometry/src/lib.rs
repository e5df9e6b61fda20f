//! Point clouds, meshes and the kernels that work on them.
