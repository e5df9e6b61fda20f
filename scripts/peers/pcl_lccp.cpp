// PCL's side of scripts/compare-clutter: remove the table, grow supervoxels, and join them across convex
// edges (LCCP). Writes each point's label, and prints the milliseconds of CPU time.
//
//   pcl_lccp POINTS.f32 LABELS.u32     the points are in metres, with the camera at the origin
#include <pcl/common/io.h>
#include <pcl/segmentation/lccp_segmentation.h>
#include <pcl/segmentation/sac_segmentation.h>
#include <pcl/segmentation/supervoxel_clustering.h>

#include <ctime>

#include "pcl_driver.h"

using Colored = pcl::PointXYZRGBA;
constexpr float CLEARANCE = 0.008, VOXEL = 0.005, SEED = 0.02;

// The plane faces the camera.
Eigen::Vector4f find_table(const Cloud::Ptr &scene) {
  pcl::SACSegmentation<Point> fit;
  pcl::PointIndices inliers;
  pcl::ModelCoefficients plane;
  fit.setModelType(pcl::SACMODEL_PLANE);
  fit.setDistanceThreshold(CLEARANCE);
  fit.setInputCloud(scene);
  fit.segment(inliers, plane);
  const Eigen::Vector4f table(plane.values.data());
  return table[3] < 0 ? -table : table;
}

std::vector<std::uint32_t> segment(const Cloud::Ptr &scene) {
  const Eigen::Vector4f table = find_table(scene);
  pcl::Indices standing;
  for (std::size_t i = 0; i < scene->size(); ++i)
    if (table.dot((*scene)[i].getVector4fMap()) > CLEARANCE) standing.push_back(i);
  auto above = std::make_shared<pcl::PointCloud<Colored>>();
  pcl::copyPointCloud(*scene, standing, *above);

  pcl::SupervoxelClustering<Colored> grow(VOXEL, SEED);
  grow.setUseSingleCameraTransform(false);
  grow.setInputCloud(above);
  grow.setColorImportance(0);
  grow.setSpatialImportance(1);
  grow.setNormalImportance(4);
  std::map<std::uint32_t, pcl::Supervoxel<Colored>::Ptr> patches;
  std::multimap<std::uint32_t, std::uint32_t> adjacency;
  grow.extract(patches);
  grow.getSupervoxelAdjacency(adjacency);

  pcl::LCCPSegmentation<Colored> join;
  join.setConcavityToleranceThreshold(10);
  join.setSanityCheck(true);
  join.setKFactor(1);
  join.setMinSegmentSize(3);
  join.setSmoothnessCheck(true, VOXEL, SEED, 0.1);
  join.setInputSupervoxels(patches, adjacency);
  join.segment();
  const auto labelled = grow.getLabeledCloud();
  join.relabelCloud(*labelled);

  std::vector<std::uint32_t> labels(scene->size());
  for (std::size_t i = 0; i < standing.size(); ++i) labels[standing[i]] = (*labelled)[i].label;
  return labels;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    std::fputs("usage: pcl_lccp POINTS.f32 LABELS.u32\n", stderr);
    return 2;
  }
  const Cloud::Ptr scene = read_points(argv[1]);
  // The first run only warms the caches and the heap, as ours are.
  segment(scene);
  const std::clock_t start = std::clock();
  const auto labels = segment(scene);
  std::printf("%.3f\n", 1e3 * (std::clock() - start) / CLOCKS_PER_SEC);
  std::ofstream(argv[2], std::ios::binary).write(reinterpret_cast<const char *>(labels.data()), 4 * labels.size());
}
