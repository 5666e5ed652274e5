! Each rank sends 10 messages of 40 bytes round a ring, through the binding that the macros choose.
program ring
#if defined(F08)
  use mpi_f08
  type(MPI_Comm) :: comm
  type(MPI_Request) :: request
#else
#if defined(MODULE)
  use mpi
#else
  include 'mpif.h'
#endif
  integer :: comm, request
#endif
  integer :: rank, ranks, error, i
  double precision :: sent(5) = 1, got(5)

  call MPI_Init(error)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
  call MPI_Comm_rank(comm, rank, error)
  call MPI_Comm_size(comm, ranks, error)
  do i = 1, 10
    call MPI_Irecv(got, 5, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, i, comm, request, error)
    call MPI_Send(sent, 5, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), i, comm, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, got, 5, MPI_DOUBLE_PRECISION, MPI_SUM, comm, error)
  if (nint(got(1)) /= ranks) stop 1
  call MPI_Finalize(error)
end program
