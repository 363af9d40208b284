//! The public data sets, with the addresses and checksums of their files.

use super::download::Download;
use serde::Serialize;
use std::fmt::{self, Display};

/// A public data set of images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImageSet {
    FashionMnist,
    Mnist,
    Kmnist,
    #[serde(rename = "food-101")]
    Food101,
    #[serde(rename = "cifar-100")]
    Cifar100,
    Svhn,
}

/// The two parts in which each data set is published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageSplit {
    Train,
    Test,
}

impl Display for ImageSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ImageSet {
    /// The data set's name in flags, folders and results.
    pub fn name(self) -> &'static str {
        match self {
            Self::FashionMnist => "fashion-mnist",
            Self::Mnist => "mnist",
            Self::Kmnist => "kmnist",
            Self::Food101 => "food-101",
            Self::Cifar100 => "cifar-100",
            Self::Svhn => "svhn",
        }
    }

    /// The number of images that `split` is published with.
    pub(super) fn images(self, split: ImageSplit) -> usize {
        let counts = match self {
            Self::FashionMnist | Self::Mnist | Self::Kmnist => [60_000, 10_000],
            Self::Food101 => [75_750, 25_250],
            Self::Cifar100 => [50_000, 10_000],
            Self::Svhn => [73_257, 26_032],
        };
        counts[split as usize]
    }

    /// The files that hold `split`.
    pub(super) fn downloads(self, split: ImageSplit) -> &'static [Download] {
        let split = split as usize;
        match self {
            Self::FashionMnist => &FASHION_MNIST[split],
            Self::Mnist => &MNIST[split],
            Self::Kmnist => &KMNIST[split],
            Self::Food101 => &[FOOD_101],
            Self::Cifar100 => &[CIFAR_100],
            Self::Svhn => &SVHN[split],
        }
    }

    /// The files that show a folder to hold `split`; each may also be gzipped.
    pub(super) fn files(self, split: ImageSplit) -> Vec<&'static str> {
        let index = split as usize;
        match self {
            Self::Food101 => vec![["meta/train.txt", "meta/test.txt"][index]],
            Self::Cifar100 => vec![["train.bin", "test.bin"][index]],
            Self::FashionMnist | Self::Mnist | Self::Kmnist | Self::Svhn => {
                (self.downloads(split).iter())
                    .map(|download| download.name().trim_end_matches(".gz"))
                    .collect()
            }
        }
    }
}

/// ImageNet weights from the timm project, under Apache-2.0.
pub const RESNET_18: Download = Download {
    url: "https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors",
    bytes: 46_807_446,
    sha256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    unpacked_sha256: None,
};

/// Fashion-MNIST's files of images and of labels, for each split.
static FASHION_MNIST: [[Download; 2]; 2] = [
    [
        Download {
            url: "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/train-images-idx3-ubyte.gz",
            bytes: 26_421_880,
            sha256: "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
            unpacked_sha256: Some(
                "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
            ),
        },
        Download {
            url: "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/train-labels-idx1-ubyte.gz",
            bytes: 29_515,
            sha256: "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
            unpacked_sha256: Some(
                "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
            ),
        },
    ],
    [
        Download {
            url: "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/t10k-images-idx3-ubyte.gz",
            bytes: 4_422_102,
            sha256: "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
            unpacked_sha256: Some(
                "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
            ),
        },
        Download {
            url: "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/t10k-labels-idx1-ubyte.gz",
            bytes: 5_148,
            sha256: "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
            unpacked_sha256: Some(
                "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
            ),
        },
    ],
];

/// MNIST's files of images and of labels, for each split.
static MNIST: [[Download; 2]; 2] = [
    [
        Download {
            url: "https://storage.googleapis.com/cvdf-datasets/mnist/train-images-idx3-ubyte.gz",
            bytes: 9_912_422,
            sha256: "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
            unpacked_sha256: Some(
                "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
            ),
        },
        Download {
            url: "https://storage.googleapis.com/cvdf-datasets/mnist/train-labels-idx1-ubyte.gz",
            bytes: 28_881,
            sha256: "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
            unpacked_sha256: Some(
                "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
            ),
        },
    ],
    [
        Download {
            url: "https://storage.googleapis.com/cvdf-datasets/mnist/t10k-images-idx3-ubyte.gz",
            bytes: 1_648_877,
            sha256: "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
            unpacked_sha256: Some(
                "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
            ),
        },
        Download {
            url: "https://storage.googleapis.com/cvdf-datasets/mnist/t10k-labels-idx1-ubyte.gz",
            bytes: 4_542,
            sha256: "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
            unpacked_sha256: Some(
                "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
            ),
        },
    ],
];

/// KMNIST's files of images and of labels, for each split.
static KMNIST: [[Download; 2]; 2] = [
    [
        Download {
            url: "http://codh.rois.ac.jp/kmnist/dataset/kmnist/train-images-idx3-ubyte.gz",
            bytes: 18_165_135,
            sha256: "51467d22d8cc72929e2a028a0428f2086b092bb31cfb79c69cc0a90ce135fde4",
            unpacked_sha256: None,
        },
        Download {
            url: "http://codh.rois.ac.jp/kmnist/dataset/kmnist/train-labels-idx1-ubyte.gz",
            bytes: 29_497,
            sha256: "e38f9ebcd0f3ebcdec7fc8eabdcdaef93bb0df8ea12bee65224341c8183d8e17",
            unpacked_sha256: None,
        },
    ],
    [
        Download {
            url: "http://codh.rois.ac.jp/kmnist/dataset/kmnist/t10k-images-idx3-ubyte.gz",
            bytes: 3_041_136,
            sha256: "edd7a857845ad6bb1d0ba43fe7e794d164fe2dce499a1694695a792adfac43c5",
            unpacked_sha256: Some(
                "76fbd229ce87db80dd281af5e6670de4ad0e42fb30a7bd643972994c47c1f42e",
            ),
        },
        Download {
            url: "http://codh.rois.ac.jp/kmnist/dataset/kmnist/t10k-labels-idx1-ubyte.gz",
            bytes: 5_120,
            sha256: "20bb9a0ef54c7db3efc55a92eef5582c109615df22683c380526788f98e42a1c",
            unpacked_sha256: Some(
                "a11dc742be8e781a40a92f53d6a4957e7b7d36df2faa097659131ebfd8fd60c6",
            ),
        },
    ],
];

const FOOD_101: Download = Download {
    url: "http://data.vision.ee.ethz.ch/cvl/food-101.tar.gz",
    bytes: 4_996_278_331,
    sha256: "d97d15e438b7f4498f96086a4f7e2fa42a32f2712e87d3295441b2b6314053a4",
    unpacked_sha256: None,
};

const CIFAR_100: Download = Download {
    url: "https://www.cs.toronto.edu/~kriz/cifar-100-binary.tar.gz",
    bytes: 168_513_733,
    sha256: "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec",
    unpacked_sha256: None,
};

static SVHN: [[Download; 1]; 2] = [
    [Download {
        url: "http://ufldl.stanford.edu/housenumbers/train_32x32.mat",
        bytes: 182_040_794,
        sha256: "435e94d69a87fde4fd4d7f3dd208dfc32cb6ae8af2240d066de1df7508d083b8",
        unpacked_sha256: None,
    }],
    [Download {
        url: "http://ufldl.stanford.edu/housenumbers/test_32x32.mat",
        bytes: 64_275_384,
        sha256: "cdce80dfb2a2c4c6160906d0bd7c68ec5a99d7ca4831afa54f09182025b6a75b",
        unpacked_sha256: None,
    }],
];
