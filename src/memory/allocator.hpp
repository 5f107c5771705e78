#pragma once

namespace fabmark {

// Puts malloc into the state that it has in a long-running program, so that what an MPI library pays for its
// scratch memory at one size does not depend on the other sizes of the run.
void settle_allocator();

}  // namespace fabmark
