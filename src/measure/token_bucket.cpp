#include "measure/token_bucket.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>
#include <vector>

#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

// A faster link needs a larger chunk to be filled.
constexpr std::array<int, 5> kChunkSizes{16 * kKiB, 32 * kKiB, 64 * kKiB, 256 * kKiB, 2 * kMiB};
constexpr int kMinDrainBytes = 4 * kMiB;
constexpr int kMinDrainRoundCount = 8;
constexpr Nanoseconds kMaxDrainNs = 300 * kMillisecond;
constexpr double kMinDrainRoundNs = kMillisecond;
constexpr Nanoseconds kMaxRefillNs = 100 * kMillisecond;
constexpr double kMinBurstSpeedup = 1.5;

// Returns the slowest rank's time.
Nanoseconds run_chunk_round(const Channel& channel, int chunk_bytes, bool is_source) {
  static std::vector<std::byte> buffer(2 * static_cast<std::size_t>(kChunkSizes.back()));
  const Nanoseconds start = now();
  channel.shift(std::span(buffer).first(is_source ? chunk_bytes : 0), std::span(buffer).last(chunk_bytes),
                channel.size() / 2);
  return channel.largest(now() - start);
}

struct ChunkTimes {
  double burst_ns;      // after an idle period
  double sustained_ns;  // within a long transfer
  double round_ns;      // the same, with the barrier that ends the round

  bool shows_bucket() const { return sustained_ns > kMinBurstSpeedup * burst_ns; }
};

ChunkTimes measure_chunk_times(const Channel& channel, const TokenBucket& bucket, bool is_source) {
  constexpr int kSampleCount = 5;
  constexpr int kIdleRoundCount = 2;
  const auto run_round = [&] { return run_chunk_round(channel, bucket.chunk_bytes, is_source); };
  Nanoseconds elapsed_ns = 0;
  for (int round = 0; round < bucket.max_round_count && elapsed_ns < kMaxDrainNs; ++round)
    elapsed_ns += run_round();

  std::vector<double> sustained_ns;
  std::vector<double> round_ns;
  for (int sample = 0; sample < 2 * kSampleCount; ++sample) {
    const Nanoseconds start = now();
    sustained_ns.push_back(static_cast<double>(run_round()));
    round_ns.push_back(static_cast<double>(now() - start));
  }
  const Nanoseconds typical_round_ns = channel.broadcast_one(static_cast<Nanoseconds>(median(round_ns)));
  std::vector<double> burst_ns;
  for (int sample = 0; sample < kSampleCount; ++sample) {
    wait_for_tokens(kIdleRoundCount * typical_round_ns);
    channel.largest(0);
    burst_ns.push_back(static_cast<double>(run_round()));
  }
  // Interruptions only add time.
  return {quantile(burst_ns, 0.25), quantile(sustained_ns, 0.25), static_cast<double>(typical_round_ns)};
}

// Measures again while the result is ambiguous, since a busy moment can hide a small bucket.
ChunkTimes probe_chunk_size(const Channel& channel, const TokenBucket& bucket) {
  constexpr int kMaxAttemptCount = 3;
  constexpr double kMinAmbiguousSpeedup = 1.1;
  for (int attempt = 1;; ++attempt) {
    const ChunkTimes times = measure_chunk_times(channel, bucket, true);
    const bool is_ambiguous =
        !times.shows_bucket() && times.sustained_ns > kMinAmbiguousSpeedup * times.burst_ns;
    if (!is_ambiguous || attempt == kMaxAttemptCount) return times;
  }
}

}  // namespace

std::optional<TokenBucket> detect_token_bucket(const Channel& channel, int ranks_per_host) {
  for (const int host_bytes : kChunkSizes) {
    TokenBucket bucket{.chunk_bytes = std::max(1, host_bytes / ranks_per_host),
                       .max_round_count = std::max(kMinDrainRoundCount, kMinDrainBytes / host_bytes)};
    const ChunkTimes all_ranks = probe_chunk_size(channel, bucket);
    if (!all_ranks.shows_bucket()) {
      // A chunk that takes this long already fills the link, so a larger one would show nothing new.
      if (all_ranks.sustained_ns > kMillisecond) break;
      continue;
    }
    double round_ns = all_ranks.round_ns;
    TokenBucket whole_host = bucket;
    whole_host.chunk_bytes = host_bytes;
    if (const ChunkTimes root = measure_chunk_times(channel, whole_host, channel.leads());
        root.shows_bucket()) {
      round_ns = std::min(round_ns, root.round_ns);
      bucket.sustained_mb_s = host_bytes / root.round_ns * kMicrosecond;
    }
    // A drain uses larger chunks, whose time leaves no doubt about whether they were throttled.
    const int scale = std::clamp(static_cast<int>(std::ceil(kMinDrainRoundNs / round_ns)), 1,
                                 kChunkSizes.back() / host_bytes);
    bucket.chunk_bytes *= scale;
    bucket.round_ns = static_cast<Nanoseconds>(round_ns * scale);
    wait_for_tokens(kMaxRefillNs);
    bucket.refill_ns = std::min(kMaxRefillNs, drain_token_bucket(channel, bucket, true) * bucket.round_ns);
    return bucket;
  }
  return std::nullopt;
}

int drain_token_bucket(const Channel& channel, const TokenBucket& bucket, bool is_source) {
  // One slow round can be an interruption.
  constexpr int kThrottledRoundCount = 2;
  int throttled_count = 0;
  int round = 0;
  for (; round < bucket.max_round_count && throttled_count < kThrottledRoundCount; ++round) {
    const bool is_throttled =
        run_chunk_round(channel, bucket.chunk_bytes, is_source) > bucket.round_ns * 3 / 4;
    throttled_count = is_throttled ? throttled_count + 1 : 0;
  }
  return round;
}

void wait_for_tokens(Nanoseconds duration_ns) {
  for (const Nanoseconds end = now() + duration_ns; now() < end;) std::this_thread::yield();
}

}  // namespace fabmark
