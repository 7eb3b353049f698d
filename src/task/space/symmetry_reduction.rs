//! Applies a symmetry group to packed states, so that a search stores one canonical state per orbit.

use super::unconditional_actions::UnconditionalActionTable;
use crate::base::memory::CacheLine;
use crate::base::simd::{specialize_word_count, vectorized};
use crate::task::action::Action;
use crate::task::layout::StateLayout;
use crate::task::states::batch::{StateSlice, StateVec};

/// The number of images that are computed together. They fill `words_per_state` cache lines exactly.
const IMAGES_PER_CHUNK: usize = 8;

pub struct Symmetries {
    /// The number of symmetries, including the identity.
    pub group_order: usize,
    words_per_state: usize,
    /// Has one action for each symmetry, repeated cyclically up to a multiple of `IMAGES_PER_CHUNK`.
    image_table: UnconditionalActionTable,
}

impl Symmetries {
    /// `group` lists every element of the group. Returns `None` if the group is trivial or its table is too large.
    pub fn from_group(group: &[Action], layout: &StateLayout) -> Option<Self> {
        if group.len() <= 1 {
            return None;
        }
        let padded_group: Vec<_> = group.iter().cycle().take(group.len().next_multiple_of(IMAGES_PER_CHUNK)).collect();
        Some(Self {
            group_order: group.len(),
            words_per_state: layout.words_per_state,
            image_table: UnconditionalActionTable::new(&padded_group, layout)?,
        })
    }

    /// Returns the concatenated images of `packed_state`, as many as fit in `buffer`.
    #[inline(always)]
    fn compute_images<'a>(&self, packed_state: &[u64], buffer: &'a mut [CacheLine]) -> &'a [u64] {
        self.image_table.compute_successor_lines(packed_state, buffer);
        bytemuck::must_cast_slice(buffer)
    }

    /// Allocates a buffer for all images of one state.
    fn create_image_buffer(&self) -> Vec<CacheLine> {
        vec![CacheLine::default(); self.words_per_state * self.group_order.div_ceil(IMAGES_PER_CHUNK)]
    }

    /// Replaces each of `packed_states` with the lexicographically least state of its orbit.
    pub fn canonicalize(&self, packed_states: &mut [u64]) {
        canonicalize_vectorized(self, packed_states);
    }

    /// Returns the sum of the orbit sizes of `states`. `group_order` must divide `IMAGES_PER_CHUNK`.
    pub fn count_concrete_states(&self, states: StateSlice) -> u64 {
        debug_assert!(IMAGES_PER_CHUNK.is_multiple_of(self.group_order));
        sum_orbit_sizes(self, states.as_words())
    }

    /// Returns the image of each of `states` under each symmetry. The result may contain duplicates.
    pub fn expand_orbits(&self, states: StateSlice) -> StateVec {
        let mut members = StateVec::new(self.words_per_state);
        let mut buffer = self.create_image_buffer();
        for packed_state in states.iter() {
            let images = self.compute_images(packed_state, &mut buffer);
            members.words.extend(&images[..self.group_order * self.words_per_state]);
        }
        members
    }
}

vectorized! {
    fn canonicalize_vectorized(symmetries: &Symmetries, packed_states: &mut [u64]) {
        let words_per_state = symmetries.words_per_state;
        let mut buffer = symmetries.create_image_buffer();
        specialize_word_count!(words_per_state, for packed_state in packed_states.chunks_exact_mut(words_per_state) {
            if words_per_state == 1 && symmetries.group_order <= IMAGES_PER_CHUNK {
                let images = symmetries.image_table.compute_successor_line(packed_state, 0);
                packed_state[0] = images.0.into_iter().fold(packed_state[0], u64::min);
                continue;
            }
            let images = symmetries.compute_images(packed_state, &mut buffer).chunks_exact(words_per_state);
            // Only the images with the least first word are compared in full.
            let min_first_word = images.clone().fold(u64::MAX, |min_word, image| min_word.min(image[0]));
            let min_image = images.filter(|image| image[0] == min_first_word).min();
            packed_state.copy_from_slice(min_image.expect("the group is not empty"));
        });
    }
}

vectorized! {
    /// One chunk repeats each symmetry equally often. By the orbit-stabilizer theorem, the size of an orbit is
    /// `IMAGES_PER_CHUNK` divided by the number of images that equal the state, which is a power of two.
    fn sum_orbit_sizes(symmetries: &Symmetries, packed_states: &[u64]) -> u64 {
        let words_per_state = symmetries.words_per_state;
        let mut buffer = symmetries.create_image_buffer();
        let mut state_count = 0;
        specialize_word_count!(words_per_state, for packed_state in packed_states.chunks_exact(words_per_state) {
            let images = symmetries.compute_images(packed_state, &mut buffer[..words_per_state]);
            let fixed_images = images.chunks_exact(words_per_state).filter(|image| image.iter().eq(packed_state));
            state_count += (IMAGES_PER_CHUNK >> fixed_images.count().trailing_zeros()) as u64;
        });
        state_count
    }
}
