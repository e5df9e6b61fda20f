// Loads a PLY or PCD file with PCL, and prints the viewpoint and then a line a point:
// x y z nx ny nz intensity.
#include <cstdio>
#include <string>

#include <pcl/common/io.h>
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>
#include <pcl/point_types.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: pcl_read FILE.ply|FILE.pcd\n");
    return 2;
  }
  const std::string path = argv[1];
  pcl::PCLPointCloud2 blob;
  Eigen::Vector4f origin;
  Eigen::Quaternionf attitude;
  const int status = path.rfind(".ply") == path.size() - 4
                         ? pcl::io::loadPLYFile(path, blob, origin, attitude)
                         : pcl::io::loadPCDFile(path, blob, origin, attitude);
  if (status < 0) return 1;
  pcl::PointCloud<pcl::PointXYZINormal> cloud;
  pcl::fromPCLPointCloud2(blob, cloud);

  // PCL's point types take no doubles, so those stay in the blob.
  const auto coordinate = [&](std::size_t index, int axis) -> double {
    const int field = pcl::getFieldIndex(blob, std::string(1, "xyz"[axis]));
    if (blob.fields.at(field).datatype != pcl::PCLPointField::FLOAT64) return cloud[index].data[axis];
    return blob.at<double>(index, blob.fields[field].offset);
  };
  std::printf("%.17g %.17g %.17g\n", origin[0], origin[1], origin[2]);
  for (std::size_t index = 0; index < cloud.size(); ++index) {
    const auto& point = cloud[index];
    std::printf("%.17g %.17g %.17g %.9g %.9g %.9g %.9g\n", coordinate(index, 0), coordinate(index, 1),
                coordinate(index, 2), point.normal_x, point.normal_y, point.normal_z, point.intensity);
  }
}
