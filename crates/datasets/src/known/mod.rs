//! The known datasets. Each has a module that states its [`Facts`], and a line in the list below.

mod bop_sample;
mod generated;
mod kitti;
mod modelnet10;
mod modelnet10_views;
mod modelnet40;
mod modelnet40_aligned;
mod mosd;
mod nyuv2;
mod nyuv2_frames;
mod nyuv2_regions;
mod sydney;
mod ycb_piles;

use crate::facts::{Division, Facts, Headings, Holds, Objects, Supply};

macro_rules! datasets {
    ($($dataset:ident: $module:ident,)*) => {
        /// A labelled set of objects or scans, with a fixed split into training and test or into folds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Dataset {
            $(#[doc = concat!("The dataset that the module `", stringify!($module), "` describes.")] $dataset,)*
        }

        impl Dataset {
            /// Every dataset.
            pub const ALL: [Self; [$(stringify!($dataset)),*].len()] = [$(Self::$dataset),*];

            /// All that it states about itself.
            pub fn facts(self) -> &'static Facts {
                match self {
                    $(Self::$dataset => &$module::FACTS,)*
                }
            }
        }
    };
}

datasets! {
    ModelNet10: modelnet10,
    ModelNet40: modelnet40,
    ModelNet40Aligned: modelnet40_aligned,
    ModelNet10Views: modelnet10_views,
    Sydney: sydney,
    NyuV2: nyuv2,
    NyuV2Frames: nyuv2_frames,
    NyuV2Regions: nyuv2_regions,
    Kitti: kitti,
    BopSample: bop_sample,
    YcbPiles: ycb_piles,
    Mosd: mosd,
    Generated: generated,
}

impl Dataset {
    /// The dataset of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    /// The name in commands and result files.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// Its credit and terms of use.
    pub fn terms(self) -> &'static str {
        self.facts().terms
    }

    /// What it states about its objects, if it holds single objects.
    pub fn objects(self) -> Option<&'static Objects> {
        let Holds::Objects(objects) = &self.facts().holds else {
            return None;
        };
        Some(objects)
    }

    /// The number of folds, for a dataset that has those in place of a test set.
    pub fn folds(self) -> Option<usize> {
        match self.objects()?.division {
            Division::Folds(folds) => Some(folds),
            Division::TestSet(_) => None,
        }
    }

    /// What is known of its objects' headings. Whole scans have no heading.
    pub fn headings(self) -> Headings {
        self.objects().map_or(Headings::Unknown, |o| o.headings)
    }

    /// Whether its objects come with [headings](crate::Object::heading).
    pub fn is_aligned(self) -> bool {
        matches!(self.headings(), Headings::Given { .. })
    }

    /// How many of `rotations` equal turns about z get different labels for a class. Where headings
    /// are unknown, all of them do.
    pub fn orientations(self, class: &str, rotations: usize) -> usize {
        match self.headings() {
            Headings::Given { symmetry, .. } | Headings::Fitted { symmetry, .. } => {
                symmetry(class).orientations(rotations)
            }
            Headings::Unknown => rotations,
        }
    }

    /// The axis that runs from left to right through a class's common pose: 0 for x, 1 for y.
    /// Mirroring that pose along it keeps the heading. Our own fits and alignments make it x.
    ///
    /// Rely on it only where [`Dataset::knows_left_right`].
    pub fn left_right_axis(self, class: &str) -> usize {
        match self.headings() {
            Headings::Given { left_right, .. } => left_right.map_or(0, |axis| axis(class)),
            Headings::Fitted { .. } | Headings::Unknown => 0,
        }
    }

    /// False where mirroring could spoil the dataset's own headings, because
    /// [`Dataset::left_right_axis`] has not been checked against its objects.
    pub fn knows_left_right(self) -> bool {
        !matches!(
            self.headings(),
            Headings::Given {
                left_right: None,
                ..
            }
        )
    }

    /// The address of the official archive, where there is one.
    pub fn url(self) -> Option<&'static str> {
        match self.facts().supply {
            Supply::Download { url, .. } => Some(url),
            Supply::Built | Supply::Manual { .. } => None,
        }
    }

    /// Whether some of its test objects may be training objects of `other`.
    pub fn leaks_from(self, other: Self) -> bool {
        let [ours, theirs] = [self, other].map(|dataset| dataset.facts().lineage);
        ours.collection == theirs.collection && ours.split != theirs.split
    }
}
