// Read by jemalloc. By default it keeps freed address space, in ever larger steps, and so fails under a cap
// such as `ulimit -v` that the memory in use is well within.
extern "C" {
const char* malloc_conf = "retain:false";
}
