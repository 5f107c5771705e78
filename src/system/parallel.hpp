#pragma once

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace fabmark {

// Calls `work(i)` for each i below `count`, on a few threads. Throws what the
// lowest i that failed has thrown.
void for_each_in_parallel(std::size_t count, const auto& work) {
  constexpr std::size_t kMostThreads = 4;  // login nodes are shared
  const std::size_t threads = std::clamp<std::size_t>(
      std::min<std::size_t>(count, std::thread::hardware_concurrency()), 1, kMostThreads);
  const auto do_share = [&](std::size_t share) {
    for (std::size_t i = share * count / threads; i < (share + 1) * count / threads; ++i) work(i);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t share = 1; share < threads; ++share)
    helpers.push_back(std::async(std::launch::async, do_share, share));
  do_share(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace fabmark
