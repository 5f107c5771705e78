# Links to the program under the names of OMB's and IMB's, in a folder of their own.
set(collectives allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast gather gatherv reduce
                reduce_scatter scatter scatterv)
set(omb_names latency bw bibw mbw_mr multi_lat latency_mt latency_mp latency_persistent bw_persistent bibw_persistent
              partitioned_latency bw_fan_in bw_fan_out reduce_scatter_block ireduce_scatter_block put_latency put_bw
              put_bibw get_latency get_bw acc_latency get_acc_latency fop_latency cas_latency init hello)
foreach(name IN LISTS collectives)
  list(APPEND omb_names ${name} i${name} ${name}_persistent)
endforeach()
foreach(name allgather allgatherv alltoall alltoallv alltoallw)
  list(APPEND omb_names neighbor_${name} ineighbor_${name})
endforeach()
list(TRANSFORM omb_names PREPEND osu_)

set(stand_in_folder ${PROJECT_BINARY_DIR}/libexec/fabmark)
file(MAKE_DIRECTORY ${stand_in_folder})
foreach(name ${omb_names} IMB-MPI1 IMB-NBC IMB-RMA IMB-P2P)
  file(CREATE_LINK ../../bin/fabmark ${stand_in_folder}/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${stand_in_folder} DESTINATION libexec)
