#pragma once

#include <optional>

#include "comm/channel.hpp"
#include "measure/clock.hpp"

// A token bucket lets a burst pass faster than the rate that a long transfer gets. Every function here is
// collective over `channel`, and works in rounds: each source rank sends one chunk to the rank half a team
// away.
namespace fabmark {

struct TokenBucket {
  int chunk_bytes = 0;
  int max_round_count = 0;
  Nanoseconds round_ns = 0;   // of an empty bucket
  Nanoseconds refill_ns = 0;  // from empty to full, up to 100 ms
  double sustained_mb_s = 0;  // from rank 0; 0 if only other ranks are throttled
};

// A bucket is present if a chunk is much faster after an idle period than within a long transfer.
// `ranks_per_host` ranks share one. Every rank gets the same answer.
std::optional<TokenBucket> detect_token_bucket(const Channel& channel, int ranks_per_host);

// Returns when a bucket of the ranks with `is_source` is empty, or after `bucket.max_round_count` rounds.
// The result is the number of rounds.
int drain_token_bucket(const Channel& channel, const TokenBucket& bucket, bool is_source);

// Busy-waits without any traffic, so that the bucket gains tokens and the core stays awake. It is not
// collective.
void wait_for_tokens(Nanoseconds duration_ns);

}  // namespace fabmark
