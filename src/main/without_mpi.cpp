#include "cli/dispatch.hpp"

// The program for a machine that only reads results.
int main(int argc, char** argv) { return fabmark::dispatch({{argv[0]}, {argv + 1, argv + argc}}, {}); }
