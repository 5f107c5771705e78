#pragma once

#include <iostream>

#include "fabmark/mpi.hpp"
#include "fabmark/ucx.hpp"

namespace fabmark::coro {

inline void require(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::cerr << "the check on line " << line << " failed\n";
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// How awaiting it ends.
Task<Failure> failure_of(auto&& awaitable) {
  try {
    co_await awaitable;
  } catch (const Error& error) {
    co_return error.failure();
  }
  co_return Failure::none;
}

}  // namespace fabmark::coro
