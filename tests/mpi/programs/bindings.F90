! Checks what differs between the Fortran bindings and C's: special buffers, statuses, indices, texts,
! logicals and callbacks. It passes under any MPI. With INCLUDED it takes mpif.h in place of the module.
program bindings
#ifndef INCLUDED
  use mpi
#endif
  implicit none
#ifdef INCLUDED
  include 'mpif.h'
#endif
  integer :: me, n, error, total, which, length, key, copy, hints, sum, requests(2), status(MPI_STATUS_SIZE)
  integer(MPI_ADDRESS_KIND) :: attribute
  double precision :: numbers(2)
  character(MPI_MAX_OBJECT_NAME) :: name
  logical :: flag
  external add

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Comm_size(MPI_COMM_WORLD, n, error)

  total = me
  call MPI_Op_create(add, .true., sum, error)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, sum, MPI_COMM_WORLD, error)
  call check(total == n * (n - 1) / 2, 1)
  numbers = [dble(mod(me, 2)), dble(me)]
  call MPI_Allreduce(MPI_IN_PLACE, numbers, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, MPI_COMM_WORLD, error)
  call check(nint(numbers(2)) == min(n - 1, 1), 2)
  call MPI_F_sync_reg(numbers)
#ifndef INCLUDED
  call MPI_Sizeof(numbers, length, error)
  call MPI_Sizeof(total, which, error)
  call check(length == 8 .and. which == 4, 9)
#endif

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(total, 1, MPI_INTEGER, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, requests(2), error)
  call MPI_Send(me, 1, MPI_INTEGER, mod(me + 1, n), 7, MPI_COMM_WORLD, error)
  call MPI_Waitany(2, requests, which, status, error)
  call check(which == 2 .and. status(MPI_SOURCE) == mod(me + n - 1, n) .and. status(MPI_TAG) == 7, 3)
  call MPI_Testall(2, requests, flag, MPI_STATUSES_IGNORE, error)
  call check(flag, 4)

  attribute = 0
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, attribute, error)
  attribute = 123456789012_MPI_ADDRESS_KIND
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, attribute, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  attribute = 0
  call MPI_Comm_get_attr(copy, key, attribute, flag, error)
  call check(flag .and. attribute == 123456789012_MPI_ADDRESS_KIND, 5)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, attribute, flag, error)
  call check(attribute <= 1, 6)

  call MPI_Comm_set_name(copy, 'a copy   ', error)
  call MPI_Comm_get_name(copy, name, length, error)
  call check(name == 'a copy' .and. length == 6 .and. MPI_Wtime() >= 0, 7)
  call MPI_Info_create(hints, error)
  call MPI_Info_get(hints, 'absent', len(name), name, flag, error)
  call check(name == 'a copy' .and. .not. flag, 10)
  call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN, error)
  call MPI_Send(numbers, 1, MPI_DOUBLE_PRECISION, n, 0, copy, error)
  call check(error /= MPI_SUCCESS, 8)

  if (me == 0) print '(i0, a)', n, ' ranks conform'
  call MPI_Finalize(error)

contains
  subroutine check(holds, number)
    logical, intent(in) :: holds
    integer, intent(in) :: number
    if (.not. holds) call MPI_Abort(MPI_COMM_WORLD, number, error)
  end subroutine
end program

subroutine add(earlier, later, count, type)
  implicit none
  integer, intent(in) :: count, type, earlier(count)
  integer, intent(inout) :: later(count)
  if (type /= 0) later = earlier + later
end subroutine
