! This module is nbor for Fortran. docs/fortran.md is the manual, and nbor.h defines the pairs.
!
!     call search%init(cutoff=2.5d0, skin=0.3d0, pairs=NBOR_HALF)
!     call search%build(x, cell)          ! x(3, n); cell(:, 1) is the first lattice vector
!     call search%get(list)               ! list%row(i) are the neighbors of i
!
! This module and the raw layer, nbor_c, are the interface. The other modules are its parts.
module nbor
  use nbor_batches
  use nbor_c_constants
  use nbor_c_structs, only: nbor_statistics => nbor_c_statistics, &
                            nbor_export_target => nbor_c_export_target, &
                            nbor_reordering => nbor_c_reordering
  use nbor_contexts, only: nbor_context
  use nbor_octrees, only: nbor_octree
  use nbor_option_sets, only: nbor_options
  use nbor_queries
  use nbor_results, only: nbor_cell_list, nbor_list
  use nbor_system_arrays
  use nbor_systems, only: nbor_system
  use nbor_tile_owners, only: nbor_tile_list
  implicit none
end module
