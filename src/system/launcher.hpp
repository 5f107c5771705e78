#pragma once

#include <optional>
#include <string>

namespace fabmark {

// What the launcher told this process. Read it before MPI_Init, which rewrites some of the variables.
struct Launch {
  std::string launcher;  // empty where the user started this process directly
  int rank = 0;
  int local_rank = 0;  // among the ranks of its host
  std::optional<int> size;
  std::optional<int> local_size;
  bool without_pmi = false;  // srun offered MPI no way to find the other ranks
  std::optional<int> allocated_nodes;

  static Launch from_environment();
};

// Whether the user sees standard error on a terminal, though a launcher may carry it there through pipes.
bool messages_reach_terminal();

// Call it between `byte_count` bytes of standard output and the next write to standard error. Open MPI 5's
// launcher reads 4 KiB at a time, and joins an incomplete line of one stream to the next data of the other.
void wait_for_output_forwarding(std::size_t byte_count);

// For a process that must exit without MPI_Finalize. Hydra would take it for a failed one, and kill the
// others.
void take_leave_of_launcher();

}  // namespace fabmark
